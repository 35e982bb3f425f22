// libclc's functions under other names, for the replacements that call them. Clang links one
// library at a time and hides what it has linked, so a call from here cannot find a replacement.

#define ORIGINAL(f) \
  BUILTIN double libclc_##f(double x) { return f(x); }
ORIGINAL(atan)
ORIGINAL(atanpi)
ORIGINAL(cosh)
ORIGINAL(erf)
ORIGINAL(expm1)
ORIGINAL(sin)
ORIGINAL(sinh)
ORIGINAL(tan)
