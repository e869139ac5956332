#pragma once

// The whole library. It needs C++17, and no other library's headers.
//
// Unless a declaration says otherwise:
// - Ownership. Nothing passed by reference, pointer or view is kept after the call returns. An
//   object that has been moved from may only be assigned to or destroyed.
// - Threads. An object is used by one thread at a time. Different objects are independent.
// - Errors. A failure throws texelscope::Error, or std::bad_alloc. Arguments are checked before
//   any pixel changes.

#include <texelscope/batches.hpp>
#include <texelscope/coco.hpp>
#include <texelscope/cpu.hpp>
#include <texelscope/cuda.hpp>
#include <texelscope/device.hpp>
#include <texelscope/files.hpp>
#include <texelscope/filters.hpp>
#include <texelscope/gpu.hpp>
#include <texelscope/instances.hpp>
#include <texelscope/regions.hpp>
#include <texelscope/types.hpp>
#include <texelscope/views.hpp>
