# What `cmake --install` installs, and the .deb and .rpm that `cpack` makes of it.

set(package rdma-health-exporter)
set(packaging ${CMAKE_CURRENT_LIST_DIR})
set(systemd ${PROJECT_SOURCE_DIR}/deploy/systemd)
set(manual ${PROJECT_BINARY_DIR}/rdma_health_exporter.1)

include(GNUInstallDirs)
set(data_dir ${CMAKE_INSTALL_DATADIR}/${package})
set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/${package})

set(runnable "")
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  set(runnable ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:rdma_health_exporter>)
endif()
add_custom_command(OUTPUT ${manual} VERBATIM
                   COMMAND ${CMAKE_COMMAND} "-DEXPORTER=${runnable}" -DVERSION=${PROJECT_VERSION}
                           -DTEMPLATE=${packaging}/rdma_health_exporter.1.in -DOUTPUT=${manual}
                           -P ${packaging}/manual.cmake
                   DEPENDS rdma_health_exporter ${packaging}/rdma_health_exporter.1.in
                           ${packaging}/manual.cmake)
add_custom_target(manual ALL DEPENDS ${manual})

install(TARGETS rdma_health_exporter)
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md DESTINATION ${doc_dir} OPTIONAL)
install(DIRECTORY docs DESTINATION ${doc_dir} OPTIONAL)
file(GLOB rules CONFIGURE_DEPENDS deploy/prometheus/*.yml)
file(GLOB dashboards CONFIGURE_DEPENDS deploy/grafana/*.json)
install(FILES ${rules} DESTINATION ${data_dir}/prometheus)
install(FILES ${dashboards} DESTINATION ${data_dir}/grafana)
install(DIRECTORY deploy/node-problem-detector DESTINATION ${data_dir})

# systemd and udev look in lib, under /usr and /usr/local, even where libraries go in lib64.
install(FILES ${systemd}/${package}.service ${systemd}/${package}-fabric.service
              ${systemd}/${package}.socket ${systemd}/${package}-fabric.socket
        DESTINATION lib/systemd/system)
install(FILES ${systemd}/60-${package}.rules DESTINATION lib/udev/rules.d)
install(FILES ${systemd}/${package}.sysusers DESTINATION lib/sysusers.d RENAME ${package}.conf)
install(FILES ${systemd}/${package}.default DESTINATION ${data_dir})
install(FILES ${systemd}/modules.conf ${systemd}/pods.conf DESTINATION ${data_dir}/systemd)
# Only a package manager can put a file in /etc without overwriting the operator's.
install(FILES ${systemd}/${package}.default DESTINATION /etc/default RENAME ${package}
        COMPONENT configuration EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB RPM)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} Unspecified /
                                 ${PROJECT_BINARY_DIR} ${PROJECT_NAME} configuration /)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_NAME ${package})
set(CPACK_PACKAGE_VENDOR ${PROJECT_NAME})
set(CPACK_PACKAGE_DESCRIPTION
    "Reports the state and counters of RDMA adapters, the subnet managers that they
see and the ports of a whole InfiniBand fabric, and explains what is wrong.
Comes with systemd units, Prometheus rules, an Alertmanager configuration and
Grafana dashboards.")

# A .deb must name a maintainer.
if(NOT CPACK_PACKAGE_CONTACT)
  execute_process(COMMAND git log -1 "--format=%cn <%ce>" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  OUTPUT_VARIABLE CPACK_PACKAGE_CONTACT OUTPUT_STRIP_TRAILING_WHITESPACE
                  ERROR_QUIET)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ibverbs-providers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${packaging}/conffiles ${packaging}/postinst ${packaging}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_RELOCATABLE OFF)
set(CPACK_PACKAGE_RELOCATABLE OFF)
set(CPACK_RPM_POST_INSTALL_SCRIPT_FILE ${packaging}/postinst)
set(CPACK_RPM_PRE_UNINSTALL_SCRIPT_FILE ${packaging}/prerm)
set(CPACK_RPM_USER_FILELIST "%config(noreplace) /etc/default/${package}")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
    /etc/default /usr/lib/systemd /usr/lib/systemd/system /usr/lib/sysusers.d /usr/lib/udev
    /usr/lib/udev/rules.d /usr/share/man /usr/share/man/man1)
include(CPack)
