pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check>=0.13)

file(GLOB unit_sources CONFIGURE_DEPENDS *.c support/*.c)
add_executable(unit_tests ${unit_sources})
target_include_directories(unit_tests PRIVATE .)
target_link_libraries(unit_tests PRIVATE rdma_health PkgConfig::CHECK)

# No test waits, or depends on the machine's speed or its kernel: see support/.
target_link_options(unit_tests PRIVATE LINKER:--wrap=clock_now LINKER:--wrap=clock_sleep_until
                    LINKER:--wrap=netlink_ask LINKER:--wrap=ioctl LINKER:--wrap=poll)
