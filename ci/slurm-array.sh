#!/usr/bin/env bash
# Runs a project's kernel tests as a Slurm array, one shard and one GPU for each task. Copy it, and
# change the SBATCH lines to suit your cluster. See docs/ci.md.
# Usage: sbatch slurm-array.sh BUILD_FOLDER [CTEST_OPTION...]
#SBATCH --job-name=kernelcheck
#SBATCH --array=0-7
#SBATCH --gpus=1
#SBATCH --cpus-per-task=4
#SBATCH --time=00:30:00
set -euo pipefail

build=${1:?give the build folder, on a file system that every node sees}
export GTEST_TOTAL_SHARDS=${SLURM_ARRAY_TASK_COUNT:?submit this with sbatch}
export GTEST_SHARD_INDEX=$(((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN) / ${SLURM_ARRAY_TASK_STEP:-1}))

shard=$PWD/kernelcheck-$SLURM_ARRAY_JOB_ID/shard-$GTEST_SHARD_INDEX
mkdir -p "$shard"
export KC_LOGS=$shard/logs KC_ARTIFACTS=$shard/artifacts
# A node whose GPU is broken must fail, and not skip.
export KC_REQUIRE=${KC_REQUIRE:-cuda}

# Only the first shard is sure to have a test.
no_tests=ignore
((GTEST_SHARD_INDEX > 0)) || no_tests=error

# The file stays empty if the task is killed.
status=0
: >"$shard/exit-status"
ctest --test-dir "$build" --output-on-failure --no-tests=$no_tests --output-junit "$shard/junit.xml" "${@:2}" ||
  status=$?
echo "$status" >"$shard/exit-status"
exit "$status"
