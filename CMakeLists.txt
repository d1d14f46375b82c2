cmake_minimum_required(VERSION 3.16)
project(rdma_health_exporter VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Prometheus exporter for InfiniBand, RoCE and iWARP health")

option(BUILD_TESTS "Build the tests and their tools" OFF)
option(WERROR "Treat warnings as errors" OFF)
option(SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FUZZ "Build the libFuzzer targets; needs clang" OFF)
set(REVISION "" CACHE STRING "What --version reports; by default the git commit")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The assertions guard fixed-size tables, and cost nothing that matters.
foreach(type RELEASE RELWITHDEBINFO MINSIZEREL)
  string(REPLACE "-DNDEBUG" "" CMAKE_C_FLAGS_${type} "${CMAKE_C_FLAGS_${type}}")
endforeach()

add_compile_definitions(_GNU_SOURCE)
# In the tables a field that is left out means "none".
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wstrict-prototypes
                    -fstack-protector-strong)
add_link_options(LINKER:--as-needed LINKER:-z,relro LINKER:-z,now)
if(WERROR)
  add_compile_options(-Werror)
endif()
if(SANITIZE OR FUZZ)
  # These are for tests alone, and build much sooner with less optimizing and debugging data.
  add_compile_options(-O1 -g1)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

if(NOT REVISION)
  execute_process(COMMAND git rev-parse --short=12 HEAD WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  OUTPUT_VARIABLE REVISION OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(EXISTS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS .git/logs/HEAD)
  endif()
endif()
if(NOT REVISION)
  set(REVISION unknown)
endif()
configure_file(exporter/version.h.in generated/version.h)

find_package(PkgConfig REQUIRED)
pkg_check_modules(RDMA REQUIRED IMPORTED_TARGET libibverbs libibumad libibmad libibnetdisc libmnl)
pkg_check_modules(WEB REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.59 gnutls libcrypt yaml-0.1 zlib)
pkg_check_modules(JSON REQUIRED IMPORTED_TARGET yajl>=2)

# libcsv has no pkg-config file.
find_library(CSV_LIBRARY csv)
if(NOT CSV_LIBRARY)
  message(FATAL_ERROR "libcsv was not found; deploy/install-packages build installs it")
endif()

# Each folder may include only those below it.
file(GLOB_RECURSE layered_files CONFIGURE_DEPENDS lib/*.[ch] include/*.h collectors/*.[ch]
     exporter/*.[ch])
add_custom_command(OUTPUT layers-checked VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
                           -P ${PROJECT_SOURCE_DIR}/include/layers.cmake
                   COMMAND ${CMAKE_COMMAND} -E touch layers-checked
                   DEPENDS ${layered_files} include/layers.cmake)
add_custom_target(layers DEPENDS layers-checked)

file(GLOB_RECURSE collector_sources CONFIGURE_DEPENDS lib/*.c collectors/*.c)
add_library(rdma_collectors STATIC ${collector_sources})
target_include_directories(rdma_collectors PUBLIC lib include collectors)
target_link_libraries(rdma_collectors PUBLIC PkgConfig::RDMA)
add_dependencies(rdma_collectors layers)

file(GLOB_RECURSE exporter_sources CONFIGURE_DEPENDS exporter/*.c)
list(FILTER exporter_sources EXCLUDE REGEX "/exporter/main\\.c$")
add_library(rdma_health STATIC ${exporter_sources})
target_include_directories(rdma_health PUBLIC exporter ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(rdma_health PUBLIC rdma_collectors PkgConfig::WEB PkgConfig::JSON
                      ${CSV_LIBRARY} m)

# ISA-L compresses three times as fast as zlib. The sanitizers cannot see into its assembly.
pkg_check_modules(ISAL IMPORTED_TARGET libisal)
if(ISAL_FOUND AND NOT SANITIZE)
  target_compile_definitions(rdma_health PRIVATE HAVE_ISAL)
  target_link_libraries(rdma_health PRIVATE PkgConfig::ISAL)
endif()

add_executable(rdma_health_exporter exporter/main.c)
target_link_libraries(rdma_health_exporter PRIVATE rdma_health)

include(deploy/packaging/install.cmake)

if(BUILD_TESTS)
  add_subdirectory(tests)
endif()
