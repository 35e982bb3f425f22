#include "tiles.h"

// The test defines TILE, and says where the header is.
__kernel void tile_ids(__global int* ids) { ids[get_global_id(0)] = TILE_OF(get_global_id(0)); }
