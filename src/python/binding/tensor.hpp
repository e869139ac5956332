#pragma once

#include <array>
#include <optional>
#include <span>

#include "card.hpp"

namespace binding {

/// Any library's array, whose memory stays while this does. It is made and dropped with the GIL.
class Tensor {
public:
    static constexpr std::size_t mostAxes = 4;

    /// `name` is the argument's, for messages. `stream` is None, or the one to work on.
    Tensor(py::handle value, const char* name, py::handle stream);
    /// With no samples, in ordinary memory or on that card.
    explicit Tensor(std::shared_ptr<Card> where)
        : card(std::move(where)), theirStream_(card ? card->stream : 0) {}
    /// Puts its own library's later work behind what has been queued on it.
    ~Tensor();
    Tensor(const Tensor&) = delete;
    Tensor& operator=(const Tensor&) = delete;

    /// A list is no array, nor is text.
    static bool couldBe(py::handle value);

    /// Of one in ordinary memory with no `type`: it becomes a copy that has one.
    void convert(py::handle value, const char* name);
    /// Of one on a card, with a `type`: `data` then points to a copy. It blocks.
    void moveToHost();

    /// Such as "(3, 4)".
    [[nodiscard]] std::string shapeText() const;

    std::byte* data = nullptr;
    std::size_t axes = 0;
    std::array<std::ptrdiff_t, mostAxes> shape{};
    std::array<std::ptrdiff_t, mostAxes> strides{};
    /// None for what is no real number of up to 64 bits in this machine's byte order.
    std::optional<ts::SampleType> type;
    /// Its type is U8.
    bool boolean = false;
    /// Why it cannot be written to, or empty.
    std::string readOnly;
    /// Null in ordinary memory.
    std::shared_ptr<Card> card;

private:
    struct Buffer : Py_buffer {
        Buffer() : Py_buffer{} {}
        ~Buffer() { PyBuffer_Release(this); }
        Buffer(const Buffer&) = delete;
        Buffer& operator=(const Buffer&) = delete;
    };

    bool takeNumPyArray(py::handle value, const char* name);
    bool takeBuffer(py::handle value, const char* name);
    void takeForeign(py::handle value, const char* name, py::handle stream);
    void setAxes(std::size_t count, const char* name);
    void setType(char kind, std::ptrdiff_t bytes);
    void packStrides();

    Buffer buffer_;
    py::object owner_;
    std::ptrdiff_t itemBytes_ = 1;
    std::vector<std::byte> copy_;
    /// The stream that its own library uses. With none, only a wait is safe.
    std::optional<std::uintptr_t> theirStream_;
};

/// As NumPy names it.
const char* dtypeOf(ts::SampleType type);
std::ptrdiff_t bytesOf(ts::SampleType type);

/// Of numpy.ndarray itself.
PyTypeObject* numPyArrayType();
/// 0 for anything but exactly that.
int axesOfNumPyArray(PyObject* value);

/// NumPy's scalar, from the bytes of an I64 or an F64.
py::object newScalar(ts::SampleType type, const void* bytes);

/// A packed array whose samples start undefined: NumPy's, or a CudaArray on that card.
struct NewArray {
    NewArray(std::span<const std::size_t> shape, ts::SampleType type,
             const std::shared_ptr<Card>& card);

    /// Of such an array, whoever made it.
    static void* dataOf(py::handle array, const std::shared_ptr<Card>& card);

    py::object object;
    void* data = nullptr;
};

} // namespace binding
