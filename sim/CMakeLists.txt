find_package(hwy 1.0 REQUIRED)

# The tick. It sees no protobuf.
hordewire_library(hordewire_tick
  SOURCES
    area.cpp patrols.cpp profiles.cpp target_table.cpp targets.cpp workers.cpp world.cpp
    world_explain.cpp world_packing.cpp
    behaviors/avoid_bounds.cpp behaviors/cohesion.cpp behaviors/counterflow.cpp behaviors/detour.cpp
    behaviors/group_pace.cpp
    behaviors/idle.cpp behaviors/line_of_sight.cpp behaviors/make_way.cpp behaviors/orbit.cpp
    behaviors/out_of_sight.cpp behaviors/planner.cpp behaviors/pressing.cpp behaviors/ranged.cpp
    behaviors/right_of_way.cpp behaviors/routing.cpp behaviors/slots.cpp behaviors/strike.cpp
    behaviors/target_choice.cpp behaviors/wedging.cpp
    crowd/collisions.cpp crowd/column.cpp crowd/crowd.cpp crowd/key_sorter.cpp crowd/rows.cpp
    history/history.cpp history/poses.cpp
    level/level.cpp level/rescue.cpp level/shape.cpp level/wall_index.cpp
    route/crowd_pricing.cpp route/flood.cpp route/follower.cpp route/grid_audit.cpp
    route/jam_survey.cpp route/lanes.cpp route/nav_grid.cpp route/node_placer.cpp
    route/priced_flood.cpp route/priced_grid.cpp route/reachability.cpp route/route.cpp
    route/routes.cpp route/traffic.cpp
    simd/kernels.cpp
  PUBLIC Threads::Threads
  PRIVATE hwy::hwy)
# At -O2 GCC would call the geometry of every wall test, which costs a town 5% of its tick.
target_compile_options(hordewire_tick PRIVATE
  "$<$<CXX_COMPILER_ID:GNU>:--param=max-inline-insns-auto=50;--param=early-inlining-insns=14>")

hordewire_library(hordewire_sim
  SOURCES
    checkpoint.cpp routing_review.cpp scene_review.cpp scene_setup.cpp simulation.cpp
    commands/agent_edits.cpp commands/checker.cpp commands/convert.cpp commands/scene_edits.cpp
    commands/agent_updates.cpp commands/queries.cpp commands/scene_export.cpp commands/searches.cpp
    commands/convert_profile.cpp commands/describe.cpp
    commands/selector.cpp commands/target_edits.cpp
  PUBLIC hordewire_tick hordewire_schema hordewire_stored)

# It includes itself, once for each instruction set.
set_source_files_properties(simd/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
