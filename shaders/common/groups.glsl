// The work groups of reductions and fills. gl/workarounds.hpp chooses their shape.
#if SUBGROUPS
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#endif

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;
const uint groupSize = uint(GROUP_WIDTH * GROUP_HEIGHT);

// A long list of groups takes several dispatches.
layout(location = 0) uniform uint firstGroup;

uint groupIndex() { return firstGroup + gl_WorkGroupID.x; }
