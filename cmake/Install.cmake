include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kernelcheck)

install(TARGETS kernelcheck_framework kernelcheck_backends kernelcheck_matchers kernelcheck_fixtures
                kernelcheck_conformance kernelcheck_main kernelcheck_cli
        EXPORT kernelcheckTargets)
install(DIRECTORY framework/include/ backends/include/ matchers/include/ fixtures/include/
        TYPE INCLUDE)
install(EXPORT kernelcheckTargets NAMESPACE kernelcheck:: DESTINATION ${package_folder})
install(FILES LICENSE README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

configure_file(cmake/kernelcheckConfig.cmake.in package/kernelcheckConfig.cmake @ONLY)
write_basic_package_version_file(package/kernelcheckConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/kernelcheckConfig.cmake
              ${PROJECT_BINARY_DIR}/package/kernelcheckConfigVersion.cmake
              cmake/AddTest.cmake cmake/Dependencies.cmake cmake/DiscoverTests.cmake
              cmake/PrintSummary.cmake
        DESTINATION ${package_folder})
