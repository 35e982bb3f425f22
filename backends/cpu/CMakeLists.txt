set(simd_sources
    checks/races/scan.cpp instructions/atomics.cpp instructions/bits.cpp
    instructions/comparisons.cpp instructions/conversions.cpp instructions/floats.cpp
    instructions/halves.cpp instructions/integers.cpp instructions/matrices.cpp
    instructions/memory.cpp instructions/small_conversions.cpp instructions/warp.cpp
    screen/block_array.cpp screen/buffer_use.cpp)
set(sources
    cpu_backend.cpp launch.cpp pipeline.cpp
    checks/bounds.cpp checks/convergence.cpp checks/directions.cpp checks/image_faults.cpp
    checks/names.cpp checks/contention_log.cpp checks/stage_races.cpp checks/termination.cpp checks/zeroed_array.cpp
    checks/definedness/definedness_check.cpp checks/definedness/flows.cpp
    checks/definedness/matrix_flows.cpp checks/definedness/memory_shadow.cpp
    checks/definedness/origins.cpp checks/definedness/register_check.cpp
    checks/races/access_kinds.cpp checks/races/access_sets.cpp checks/races/async_copies.cpp
    checks/races/clock.cpp checks/races/happens_before.cpp checks/races/race_check.cpp
    checks/races/first_guesses.cpp
    checks/races/race_report.cpp checks/races/race_rules.cpp checks/races/shadow.cpp
    decode/accesses.cpp decode/block_order.cpp decode/call_graph.cpp decode/call_stack.cpp
    decode/decoder.cpp decode/emitter.cpp decode/function_builder.cpp decode/index_arithmetic.cpp
    decode/liveness.cpp
    decode/lower_arithmetic.cpp decode/lower_async_copies.cpp decode/lower_calls.cpp
    decode/lower_collectives.cpp decode/lower_comparisons.cpp decode/lower_conversions.cpp
    decode/lower_function.cpp decode/lower_matrices.cpp decode/lower_mbarrier.cpp
    decode/lower_memory.cpp decode/matrix_layouts.cpp decode/register_pool.cpp decode/simplify.cpp
    decode/sites.cpp decode/special_registers.cpp decode/stack_frame.cpp
    decode/stored_matrix.cpp decode/straighten.cpp decode/strong_reads.cpp
    decode/variables.cpp
    instructions/addressing.cpp instructions/control.cpp instructions/device_library.cpp
    instructions/table.cpp
    observers/array_map.cpp observers/atomic_counter.cpp observers/memory_analyzer.cpp
    observers/request_counter.cpp observers/request_summaries.cpp observers/wider_accesses.cpp
    observers/access_trace.cpp observers/shared_trace.cpp observers/trace_log.cpp
    machine/barriers.cpp machine/block.cpp machine/collectives.cpp machine/device_memory.cpp
    machine/lockstep.cpp machine/machine.cpp machine/schedule.cpp machine/scheduler.cpp
    machine/warp.cpp
    screen/block_queue.cpp screen/buffer_rules.cpp screen/equal_stores.cpp screen/mark_pages.cpp
    screen/plan.cpp screen/screen.cpp screen/shard.cpp screen/update_log.cpp)
target_sources(kernelcheck_backends PRIVATE ${sources} ${simd_sources})
target_link_libraries(kernelcheck_backends PRIVATE hwy::hwy $<BUILD_INTERFACE:Boost::headers>)
kc_simd_sources(kernelcheck_backends ${simd_sources})
target_include_directories(kernelcheck_backends SYSTEM PRIVATE ${KC_XXHASH_INCLUDE_DIR})
