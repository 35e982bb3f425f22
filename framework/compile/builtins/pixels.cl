// The pixels of images, in software. An image is the address of a descriptor. Loading and storing a
// pixel are not inlined, since each holds the code for every format.

// As backends/software_images.cpp writes it.
typedef struct {
  global uchar* pixels;
  ulong row_pitch;
  int2 size;
  uint order;
  uint type;
  uint channels;
  uint channel_bytes;
  global ulong* faults;
} ImageDescriptor;
typedef const global ImageDescriptor* Image;

// The same as ImageFault there.
enum {
  READ_OUTSIDE,
  WRITE_OUTSIDE,
  READ_OF_WRONG_TYPE,
  WRITE_OF_WRONG_TYPE,
  INTEGER_COORDINATES,
  REPEATS_UNNORMALIZED,
  FILTERS_INTEGERS,
  NOT_FINITE
};

// The channel types that each suffix of read_image and write_image is defined for.
#define TYPE_BIT(type) (1u << ((type) - CLK_SNORM_INT8))
#define TYPES_BETWEEN(first, last) (2 * TYPE_BIT(last) - TYPE_BIT(first))
#define NORMALIZED_TYPES TYPES_BETWEEN(CLK_SNORM_INT8, CLK_UNORM_INT16)
#define TYPES_FOR_h (NORMALIZED_TYPES | TYPE_BIT(CLK_HALF_FLOAT))
#define TYPES_FOR_f (TYPES_FOR_h | TYPE_BIT(CLK_FLOAT))
#define TYPES_FOR_i TYPES_BETWEEN(CLK_SIGNED_INT8, CLK_SIGNED_INT32)
#define TYPES_FOR_ui TYPES_BETWEEN(CLK_UNSIGNED_INT8, CLK_UNSIGNED_INT32)

#define CONVERTED(x, T) __builtin_convertvector(x, T)
#define LESSER __builtin_elementwise_min
#define GREATER __builtin_elementwise_max

static BUILTIN uint4 image_fault(Image image, uint fault, int2 at) {
  if (image->faults) image->faults[fault] = as_ulong(at);
  return 0;
}

static BUILTIN bool is_in_image(Image image, int2 at) {
  return (uint)at.x < (uint)image->size.x & (uint)at.y < (uint)image->size.y;
}

static BUILTIN global uchar* pixel_address(Image image, int2 at) {
  return image->pixels + at.y * image->row_pitch +
         (ulong)at.x * (image->channels * image->channel_bytes);
}

// Channels in memory order, each in the low bits of a word.
#define CHANNEL_ACCESS(T)                                                            \
  static BUILTIN uint4 load_channels(const global T* p, uint count) {                \
    if (count == 4) return CONVERTED(*(const global T##4 *)p, uint4);                \
    if (count == 2) return (uint4)(CONVERTED(*(const global T##2 *)p, uint2), 0, 0); \
    return (uint4)(*p, 0, 0, 0);                                                     \
  }                                                                                  \
  static BUILTIN void store_channels(global T* p, uint count, uint4 channels) {      \
    if (count == 4) *(global T##4 *)p = CONVERTED(channels, T##4);                   \
    if (count == 2) *(global T##2 *)p = CONVERTED(channels.xy, T##2);                \
    if (count == 1) *p = channels.x;                                                 \
  }
CHANNEL_ACCESS(uchar)
CHANNEL_ACCESS(ushort)
CHANNEL_ACCESS(uint)

static BUILTIN uint4 from_snorm(int4 channels, float most) {
  return as_uint4(GREATER(CONVERTED(channels, float4) / most, (float4)-1));
}

static BUILTIN uint4 decode_channels(uint4 raw, uint type) {
  switch (type) {
    case CLK_SNORM_INT8:
      return from_snorm(as_int4(raw << 24) >> 24, 127);
    case CLK_SNORM_INT16:
      return from_snorm(as_int4(raw << 16) >> 16, 32767);
    case CLK_UNORM_INT8:
      return as_uint4(CONVERTED(raw, float4) / 255);
    case CLK_UNORM_INT16:
      return as_uint4(CONVERTED(raw, float4) / 65535);
    case CLK_SIGNED_INT8:
      return as_uint4(as_int4(raw << 24) >> 24);
    case CLK_SIGNED_INT16:
      return as_uint4(as_int4(raw << 16) >> 16);
    case CLK_HALF_FLOAT:
      return as_uint4(CONVERTED(as_half4(CONVERTED(raw, ushort4)), float4));
    default:
      return raw;
  }
}

// By the bits, which fast arithmetic cannot assume away.
static BUILTIN int4 is_nan_bits(uint4 bits) { return (bits & 0x7FFFFFFF) > 0x7F800000; }

static BUILTIN uint4 to_norm(uint4 color, float least, float most) {
  const float4 scaled = as_float4(color & ~as_uint4(is_nan_bits(color))) * most;
  const float4 clamped = LESSER(GREATER(scaled, (float4)least), (float4)most);
  return as_uint4(CONVERTED(__builtin_elementwise_rint(clamped), int4));
}

static BUILTIN uint4 to_narrow_int(uint4 color, int most) {
  return as_uint4(LESSER(GREATER(as_int4(color), (int4)(-most - 1)), (int4)most));
}

static BUILTIN uint4 encode_channels(uint4 color, uint type) {
  switch (type) {
    case CLK_SNORM_INT8:
      return to_norm(color, -128, 127);
    case CLK_SNORM_INT16:
      return to_norm(color, -32768, 32767);
    case CLK_UNORM_INT8:
      return to_norm(color, 0, 255);
    case CLK_UNORM_INT16:
      return to_norm(color, 0, 65535);
    case CLK_SIGNED_INT8:
      return to_narrow_int(color, 127);
    case CLK_SIGNED_INT16:
      return to_narrow_int(color, 32767);
    case CLK_UNSIGNED_INT8:
      return LESSER(color, (uint4)255);
    case CLK_UNSIGNED_INT16:
      return LESSER(color, (uint4)65535);
    case CLK_HALF_FLOAT:
      return CONVERTED(as_ushort4(CONVERTED(as_float4(color), half4)), uint4);
    default:
      return color;
  }
}

static BUILTIN uint4 to_rgba(uint4 c, uint order, uint one) {
  switch (order) {
    case CLK_R:
      return (uint4)(c.x, 0, 0, one);
    case CLK_A:
      return (uint4)(0, 0, 0, c.x);
    case CLK_RG:
      return (uint4)(c.xy, 0, one);
    case CLK_RA:
      return (uint4)(c.x, 0, 0, c.y);
    case CLK_BGRA:
      return c.zyxw;
    case CLK_ARGB:
      return c.yzwx;
    case CLK_INTENSITY:
      return c.xxxx;
    case CLK_LUMINANCE:
      return (uint4)(c.xxx, one);
    default:
      return c;
  }
}

static BUILTIN uint4 from_rgba(uint4 c, uint order) {
  switch (order) {
    case CLK_A:
      return c.wwww;
    case CLK_RA:
      return c.xwww;
    case CLK_BGRA:
      return c.zyxw;
    case CLK_ARGB:
      return c.wxyz;
    default:
      return c;
  }
}

// The bits of a float4, an int4 or a uint4. The border's colour is that of a pixel of zeros.
static __attribute__((noinline)) uint4 kc_load_pixel(Image image, int2 at, uint types,
                                                     uint has_border) {
  if (!(TYPE_BIT(image->type) & types)) return image_fault(image, READ_OF_WRONG_TYPE, at);
  uint4 raw = 0;
  if (is_in_image(image, at)) {
    const global uchar* p = pixel_address(image, at);
    raw = image->channel_bytes == 4   ? load_channels((const global uint*)p, image->channels)
          : image->channel_bytes == 2 ? load_channels((const global ushort*)p, image->channels)
                                      : load_channels(p, image->channels);
  } else if (!has_border) {
    return image_fault(image, READ_OUTSIDE, at);
  }
  const uint one = types & NORMALIZED_TYPES ? as_uint(1.0f) : 1;
  return to_rgba(decode_channels(raw, image->type), image->order, one);
}

static __attribute__((noinline)) void kc_store_pixel(Image image, int2 at, uint types,
                                                     uint4 color) {
  if (!(TYPE_BIT(image->type) & types)) {
    image_fault(image, WRITE_OF_WRONG_TYPE, at);
  } else if (!is_in_image(image, at)) {
    image_fault(image, WRITE_OUTSIDE, at);
  } else {
    const uint4 raw = encode_channels(from_rgba(color, image->order), image->type);
    global uchar* p = pixel_address(image, at);
    if (image->channel_bytes == 4) {
      store_channels((global uint*)p, image->channels, raw);
    } else if (image->channel_bytes == 2) {
      store_channels((global ushort*)p, image->channels, raw);
    } else {
      store_channels(p, image->channels, raw);
    }
  }
}
