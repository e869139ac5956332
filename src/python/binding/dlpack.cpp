#include <dlpack/dlpack.h>

#include "card.hpp"

namespace binding {
namespace {

// What DLPack 1 adds to the header of 0.6.
constexpr std::uint8_t boolCode = 6;
constexpr std::uint64_t readOnlyFlag = 1;
constexpr std::uint64_t copiedFlag = 2;
struct VersionedTensor {
    std::uint32_t major;
    std::uint32_t minor;
    void* context;
    void (*deleter)(VersionedTensor*);
    std::uint64_t flags;
    DLTensor tensor;
};

/// As NumPy names them, and 'E' for bfloat16.
char kindOf(const DLDataType& type) {
    return type.lanes != 1          ? 'V'
           : type.code == kDLUInt   ? 'u'
           : type.code == kDLInt    ? 'i'
           : type.code == kDLFloat  ? 'f'
           : type.code == kDLBfloat ? 'E'
           : type.code == boolCode  ? 'b'
                                    : 'V';
}

/// The capsule is left unconsumed, so it frees the tensor when it is dropped.
py::tuple readCapsule(py::handle capsule) {
    const DLTensor* tensor = nullptr;
    bool readOnly = false;
    if (PyCapsule_IsValid(capsule.ptr(), "dltensor") != 0) {
        tensor = static_cast<DLTensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
    } else if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0) {
        const auto* versioned = static_cast<VersionedTensor*>(
            PyCapsule_GetPointer(capsule.ptr(), "dltensor_versioned"));
        if (versioned->major == 1) {
            tensor = &versioned->tensor;
            readOnly = (versioned->flags & (readOnlyFlag | copiedFlag)) != 0;
        }
    }
    if (tensor == nullptr) {
        throw py::type_error("its __dlpack__ gave no tensor of DLPack 0 or 1");
    }
    const int bytes = tensor->dtype.bits / 8;
    py::list shape;
    py::list strides;
    for (int axis = 0; axis < tensor->ndim; ++axis) {
        shape.append(tensor->shape[axis]);
        if (tensor->strides != nullptr) {
            strides.append(tensor->strides[axis] * bytes);
        }
    }
    return py::make_tuple(
        reinterpret_cast<std::uintptr_t>(tensor->data) + tensor->byte_offset, shape, strides,
        std::string{'<', kindOf(tensor->dtype)} + std::to_string(bytes), readOnly);
}

/// It holds no Python object, so any thread may delete it.
struct Exported {
    DLManagedTensor managed{};
    CardMemory memory;
    std::vector<std::int64_t> shape{};
    std::vector<std::int64_t> strides{};
};

/// Of a packed array.
py::object makeCapsule(const CardMemory& memory, const py::tuple& shape, char kind, int bytes) {
    auto exported = std::make_unique<Exported>(Exported{.memory = memory});
    exported->shape.resize(shape.size());
    exported->strides.resize(shape.size());
    std::int64_t stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0; stride *= exported->shape[axis]) {
        exported->shape[axis] = shape[axis].cast<std::int64_t>();
        exported->strides[axis] = stride;
    }
    const int code = kind == 'b'   ? int{boolCode}
                     : kind == 'u' ? kDLUInt
                     : kind == 'i' ? kDLInt
                                   : kDLFloat;
    exported->managed = {
        {memory.buffer.data(),
         {kDLCUDA, memory.card->device},
         static_cast<int>(shape.size()),
         {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * bytes), 1},
         exported->shape.data(),
         exported->strides.data(),
         0},
        exported.get(),
        [](DLManagedTensor* self) { delete static_cast<Exported*>(self->manager_ctx); }};
    PyObject* capsule = PyCapsule_New(&exported->managed, "dltensor", [](PyObject* self) {
        // A consumer renames the capsule, and deletes the tensor itself.
        if (PyCapsule_IsValid(self, "dltensor") != 0) {
            auto* managed = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(self, "dltensor"));
            managed->deleter(managed);
        }
    });
    if (capsule == nullptr) {
        throw py::error_already_set();
    }
    std::ignore = exported.release();
    return py::reinterpret_steal<py::object>(capsule);
}

} // namespace

void bindDlpack(py::module_& module) {
    module.def("read_capsule", readCapsule);
    module.def("make_capsule", makeCapsule);
}

} // namespace binding
