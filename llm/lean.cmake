# Given as CMAKE_TOOLCHAIN_FILE, this limits llama-cpp-python's build to the libraries that Planloom loads.
set(LLAVA_BUILD OFF)
# The package forces this option on in CMake's cache, so -D cannot turn it off; a plain variable hides the cached one.
set(LLAMA_BUILD_COMMON OFF)
