// Addressing and filtering, and the image builtins. A sampler is its CLK_ bits.

#define ADDRESSING_OF(sampler) ((sampler) & 0xE)

// Clang calls this for each constant sampler.
__attribute__((always_inline)) constant void* __translate_sampler_initializer(int bits) {
  return (constant void*)(size_t)bits;
}

static BUILTIN bool is_finite_bits(uint bits) { return (bits & 0x7FFFFFFF) < 0x7F800000; }

// `at` is at most one pixel outside the image if the sampler repeats.
static BUILTIN uint4 addressed_pixel(Image image, uint sampler, int2 at, uint types) {
  const uint mode = ADDRESSING_OF(sampler);
  const int2 size = image->size;
  if (mode == CLK_ADDRESS_REPEAT) {
    at += (size & (at < 0)) - (size & (at >= size));
  } else if (mode == CLK_ADDRESS_CLAMP_TO_EDGE || mode == CLK_ADDRESS_MIRRORED_REPEAT) {
    at = LESSER(GREATER(at, (int2)0), size - 1);
  }
  return kc_load_pixel(image, at, types, mode == CLK_ADDRESS_CLAMP);
}

static BUILTIN uint4 sample_image(Image image, uint sampler, int2 at, uint types) {
  if (sampler & (CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_LINEAR) ||
      ADDRESSING_OF(sampler) >= CLK_ADDRESS_REPEAT) {
    return image_fault(image, INTEGER_COORDINATES, 0);
  }
  return addressed_pixel(image, sampler, at, types);
}

static BUILTIN float2 in_pixels(Image image, uint sampler, float2 at) {
  if (ADDRESSING_OF(sampler) == CLK_ADDRESS_REPEAT) at -= __builtin_elementwise_floor(at);
  if (ADDRESSING_OF(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) {
    at = __builtin_elementwise_abs(at - 2 * __builtin_elementwise_rint(0.5f * at));
  }
  if (sampler & CLK_NORMALIZED_COORDS_TRUE) at *= CONVERTED(image->size, float2);
  // Far outside any image, and still an int.
  return LESSER(GREATER(at, (float2)-0x1p30f), (float2)0x1p30f);
}

static BUILTIN uint4 filter_linearly(Image image, uint sampler, float2 at, uint types) {
  const float2 corner = __builtin_elementwise_floor(at - 0.5f);
  const float2 b = at - 0.5f - corner;
  const float2 a = 1 - b;
  const int2 low = CONVERTED(corner, int2);
  // A pixel with no weight is not read: it may be outside the image.
  const int2 high = low + ((b > 0) & 1);
#define PIXEL(x, y) as_float4(addressed_pixel(image, sampler, (int2)(x, y), types))
  return as_uint4(a.x * a.y * PIXEL(low.x, low.y) + b.x * a.y * PIXEL(high.x, low.y) +
                  a.x * b.y * PIXEL(low.x, high.y) + b.x * b.y * PIXEL(high.x, high.y));
#undef PIXEL
}

static BUILTIN uint4 sample_image(Image image, uint sampler, float2 at, uint types) {
  if (!(is_finite_bits(as_uint(at.x)) & is_finite_bits(as_uint(at.y)))) {
    return image_fault(image, NOT_FINITE, 0);
  }
  if (ADDRESSING_OF(sampler) >= CLK_ADDRESS_REPEAT && !(sampler & CLK_NORMALIZED_COORDS_TRUE)) {
    return image_fault(image, REPEATS_UNNORMALIZED, 0);
  }
  at = in_pixels(image, sampler, at);
  if (!(sampler & CLK_FILTER_LINEAR)) {
    return addressed_pixel(image, sampler, CONVERTED(__builtin_elementwise_floor(at), int2), types);
  }
  if (!(types & NORMALIZED_TYPES)) return image_fault(image, FILTERS_INTEGERS, 0);
  return filter_linearly(image, sampler, at, types);
}

// A 1D image is one row, whose middle is at 0.5 whether or not coordinates are normalised.
static BUILTIN int2 in_2d(int2 at) { return at; }
static BUILTIN int2 in_2d(int x) { return (int2)(x, 0); }
static BUILTIN float2 in_2d(float2 at) { return at; }
static BUILTIN float2 in_2d(float x) { return (float2)(x, 0.5f); }

#define DESCRIPTOR(image) __builtin_astype(image, Image)

// A colour of type T is computed in the type Wide.
#define READ_IMAGE(suffix, T, Wide, Type, Coordinate)                                      \
  BUILTIN T read_image##suffix(Type image, Coordinate at) {                                \
    const uint4 bits = kc_load_pixel(DESCRIPTOR(image), in_2d(at), TYPES_FOR_##suffix, 0); \
    return CONVERTED(as_##Wide(bits), T);                                                  \
  }
#define SAMPLE_IMAGE(suffix, T, Wide, Type, Coordinate)                                        \
  BUILTIN T read_image##suffix(Type image, sampler_t sampler, Coordinate at) {                 \
    const uint4 bits = sample_image(DESCRIPTOR(image), (uint)__builtin_astype(sampler, ulong), \
                                    in_2d(at), TYPES_FOR_##suffix);                            \
    return CONVERTED(as_##Wide(bits), T);                                                      \
  }
#define WRITE_IMAGE(suffix, T, Wide, Type, Coordinate)                   \
  BUILTIN void write_image##suffix(Type image, Coordinate at, T color) { \
    kc_store_pixel(DESCRIPTOR(image), in_2d(at), TYPES_FOR_##suffix,     \
                   as_uint4(CONVERTED(color, Wide)));                    \
  }
#define EACH_COLOR(DEFINE, Type, Coordinate)  \
  DEFINE(f, float4, float4, Type, Coordinate) \
  DEFINE(h, half4, float4, Type, Coordinate)  \
  DEFINE(i, int4, int4, Type, Coordinate)     \
  DEFINE(ui, uint4, uint4, Type, Coordinate)
#define EACH_IMAGE(DEFINE, access)           \
  EACH_COLOR(DEFINE, access image2d_t, int2) \
  EACH_COLOR(DEFINE, access image1d_t, int)  \
  EACH_COLOR(DEFINE, access image1d_buffer_t, int)

#define IMAGE_QUERIES(Type)                                                            \
  BUILTIN int get_image_width(Type image) { return DESCRIPTOR(image)->size.x; }        \
  BUILTIN int get_image_channel_order(Type image) { return DESCRIPTOR(image)->order; } \
  BUILTIN int get_image_channel_data_type(Type image) { return DESCRIPTOR(image)->type; }
#define QUERIES_FOR(access)                                                                  \
  IMAGE_QUERIES(access image2d_t)                                                            \
  IMAGE_QUERIES(access image1d_t)                                                            \
  IMAGE_QUERIES(access image1d_buffer_t)                                                     \
  BUILTIN int get_image_height(access image2d_t image) { return DESCRIPTOR(image)->size.y; } \
  BUILTIN int2 get_image_dim(access image2d_t image) { return DESCRIPTOR(image)->size; }

EACH_COLOR(SAMPLE_IMAGE, read_only image2d_t, int2)
EACH_COLOR(SAMPLE_IMAGE, read_only image2d_t, float2)
EACH_COLOR(SAMPLE_IMAGE, read_only image1d_t, int)
EACH_COLOR(SAMPLE_IMAGE, read_only image1d_t, float)
EACH_IMAGE(READ_IMAGE, read_only)
EACH_IMAGE(WRITE_IMAGE, write_only)
QUERIES_FOR(read_only)
QUERIES_FOR(write_only)
EACH_IMAGE(READ_IMAGE, read_write)
EACH_IMAGE(WRITE_IMAGE, read_write)
QUERIES_FOR(read_write)
