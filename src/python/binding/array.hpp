#pragma once

#include <array>

#include "card.hpp"

namespace binding {

/// Any library's array, whose memory stays while this does. It is made and dropped with the GIL.
class Tensor {
public:
    static constexpr std::size_t mostAxes = 4;

    /// `name` is the argument's, for messages. `stream` is None, or the one to work on.
    Tensor(py::handle value, const char* name, py::handle stream);
    /// A list is no array, nor is text.
    static bool couldBe(py::handle value);

    /// Nothing where the engine has no such samples.
    [[nodiscard]] std::optional<ts::SampleType> sampleType() const;
    /// Of one in ordinary memory: it becomes a copy with samples that the engine has.
    void convert(py::handle value, const char* name);

    /// Such as "float64".
    [[nodiscard]] std::string typeName() const;
    /// Such as "(3, 4)".
    [[nodiscard]] std::string shapeText() const;

    /// Of one on a card: `data` then points to a copy of all that it spans. It blocks.
    void moveToHost();
    /// Writes that copy back.
    void moveBack();

    std::byte* data = nullptr;
    std::size_t axes = 0;
    std::array<std::ptrdiff_t, mostAxes> shape{};
    std::array<std::ptrdiff_t, mostAxes> strides{};
    /// As NumPy names it, and 'V' for what is no number in this machine's byte order.
    char kind = 'V';
    std::ptrdiff_t itemBytes = 1;
    bool readOnly = false;
    /// Null in ordinary memory.
    std::shared_ptr<Card> card;
    /// Its library is known to be using the card's stream. If not, a call waits for its own work.
    bool ordered = true;

private:
    struct Buffer : Py_buffer {
        Buffer() : Py_buffer{} {}
        ~Buffer() { PyBuffer_Release(this); }
        Buffer(const Buffer&) = delete;
        Buffer& operator=(const Buffer&) = delete;
    };

    bool takeBuffer(py::handle value, const char* name);
    void takeForeign(py::handle value, const char* name, py::handle stream);
    void setAxes(std::size_t count, const char* name);
    void packStrides();

    Buffer buffer_;
    py::object owner_;
    std::vector<std::byte> copy_;
    std::byte* copiedFrom_ = nullptr;
};

/// A Tensor as frames.
class Array {
public:
    /// `axes` is None, or letters from NHWC. Samples of another type are converted, unless it is
    /// `inPlace`: the caller then asks for the tensor's `sampleType`.
    Array(py::handle value, const std::string& name, py::handle axes, py::handle stream, bool alpha,
          bool inPlace = false);

    [[nodiscard]] ts::MutableArrayView view() const { return {shape, tensor.data, strides_}; }
    [[nodiscard]] ts::MutableArrayView piece(std::size_t first, std::size_t count) const;
    /// Warns that it goes through the host, if it is on a card. `why` ends "The card has no ...".
    void useOnHost(const std::string& why);
    /// After work on its card. Without the GIL.
    void settle() const;

    std::string argument;
    Tensor tensor;
    std::string letters;
    ts::ArrayShape shape;

private:
    void nameAxes(py::handle axes);
    void readShape();

    ts::Strides strides_;
};

const char* dtypeOf(ts::SampleType type);

} // namespace binding
