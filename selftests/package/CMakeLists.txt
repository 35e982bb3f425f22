foreach(way installed embedded)
  add_test(NAME Package.${way}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${way} ${PROJECT_SOURCE_DIR}
                   ${PROJECT_BINARY_DIR})
  set_tests_properties(Package.${way} PROPERTIES ENVIRONMENT
    "${kc_test_environment};CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
endforeach()
