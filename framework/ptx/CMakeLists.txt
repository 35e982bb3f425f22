target_sources(kernelcheck_framework PRIVATE declarations.cpp lexer.cpp operands.cpp parser.cpp
               syntax.cpp)
