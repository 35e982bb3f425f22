#define TILE_OF(i) ((i) / TILE)
