"""A Triton kernel. Running this file writes softmax.ptx beside it, and needs no GPU.

The PTX that is checked in came from Triton 3.9.0.
"""

import re
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def softmax(x: tl.tensor, y: tl.tensor, columns: tl.tensor, block: tl.constexpr) -> None:
    """Each program normalises one row, of at most `block` columns."""
    column = tl.arange(0, block)
    offset = tl.program_id(0) * columns + column
    inside = column < columns
    row = tl.load(x + offset, mask=inside, other=-float("inf"))
    weight = tl.exp(row - tl.max(row, axis=0))
    tl.store(y + offset, weight / tl.sum(weight, axis=0), mask=inside)


def without_folders(ptx: str) -> str:
    """Drops this machine's paths. `.loc` lines stay, so findings still name lines of this file."""
    ptx = re.sub(r"\t\.section\t\.debug_(?:abbrev|info)\s*\{[^}]*\}\n", "", ptx)
    return re.sub(r'(\.file\s+\d+ ")[^"]*?(triton/language/[^"]*|[^"/]*)"', r'\1\2"', ptx)


def main() -> None:
    source = ASTSource(
        softmax,
        signature={"x": "*fp32", "y": "*fp32", "columns": "i32", "block": "constexpr"},
        constexprs={"block": 256},
    )
    kernel = triton.compile(source, target=GPUTarget("cuda", 80, 32), options={"num_warps": 4})
    Path(__file__).with_suffix(".ptx").write_text(without_folders(kernel.asm["ptx"]), "utf-8")
    print(f"block = {32 * kernel.metadata.num_warps}, shared_bytes = {kernel.metadata.shared}")


if __name__ == "__main__":
    main()
