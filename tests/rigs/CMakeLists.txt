add_executable(hold_resources hold_resources.c)
target_link_libraries(hold_resources PRIVATE ibverbs)

add_library(sm_timeouts MODULE ${PROJECT_SOURCE_DIR}/deploy/simulator/sm_timeouts.c)
set_target_properties(sm_timeouts PROPERTIES PREFIX "")
target_link_libraries(sm_timeouts PRIVATE ibumad pthread ${CMAKE_DL_LIBS})

add_library(mad_latency MODULE mad_latency.c)
set_target_properties(mad_latency PROPERTIES PREFIX "")
target_link_libraries(mad_latency PRIVATE ibumad ${CMAKE_DL_LIBS})

add_library(alias_adapters MODULE alias_adapters.c)
set_target_properties(alias_adapters PROPERTIES PREFIX "")
target_link_libraries(alias_adapters PRIVATE ${CMAKE_DL_LIBS})

add_library(odd_adapter MODULE odd_adapter.c)
set_target_properties(odd_adapter PROPERTIES PREFIX "")
target_link_libraries(odd_adapter PRIVATE ibumad ${CMAKE_DL_LIBS})

add_executable(refused_read refused_read.c)
target_link_libraries(refused_read PRIVATE ibverbs)

add_executable(stuck_task stuck_task.c)
target_link_libraries(stuck_task PRIVATE ibverbs pthread)

add_executable(ucma_hang ucma_hang.c)
target_link_libraries(ucma_hang PRIVATE pthread)

add_executable(without_netlink without_netlink.c)

add_library(narrow_links MODULE narrow_links.c)
set_target_properties(narrow_links PROPERTIES PREFIX "")
target_link_libraries(narrow_links PRIVATE ibumad ${CMAKE_DL_LIBS})

add_library(small_device MODULE small_device.c)
set_target_properties(small_device PROPERTIES PREFIX "")
target_link_libraries(small_device PRIVATE ${CMAKE_DL_LIBS})

add_library(heap_gauge MODULE heap_gauge.c)
set_target_properties(heap_gauge PROPERTIES PREFIX "")
target_link_libraries(heap_gauge PRIVATE pthread)

add_library(broken_library MODULE broken_library.c)
set_target_properties(broken_library PROPERTIES PREFIX "")

file(GLOB mad_physical_sources CONFIGURE_DEPENDS mad_physical/*.c)
add_library(mad_physical MODULE ${mad_physical_sources})
set_target_properties(mad_physical PROPERTIES PREFIX "")
target_link_libraries(mad_physical PRIVATE ${CMAKE_DL_LIBS})
