#pragma once

#include "tensor.hpp"

namespace binding {

/// A Tensor as frames.
class Array {
public:
    /// `axes` is None, or letters from NHWC. `alpha` is None, or whether a second or fourth channel
    /// is that. Samples that the library lacks are converted, unless it is `inPlace`: the caller
    /// then asks for the tensor's `type`.
    Array(py::handle value, const char* name, py::handle axes, py::handle stream,
          py::handle alpha = Py_None, bool inPlace = false);

    /// One frame of that size, with no pixels yet.
    Array(int height, int width, std::shared_ptr<Card> card);

    [[nodiscard]] bool has(char letter) const { return letters.find(letter) != std::string::npos; }
    /// Its card, or the CPU with that many threads. `threads` is None or the caller's number.
    [[nodiscard]] ts::Device& device(py::handle threads = Py_None) const;

    /// Calls `work(first, count)` on pieces of its frames, without the GIL. If `whole`, on all.
    template <typename Work>
    void inPieces(py::handle progress, const Work& work, bool whole = false) const {
        try {
            LongCall(progress).inPieces(view.shape, work, whole || tensor.card);
        } catch (const ts::Error&) {
            // Its notices would otherwise come with the next call.
            if (tensor.card) {
                tensor.card->notices.warn();
            }
            throw;
        }
        if (tensor.card) {
            tensor.card->warn();
        }
    }

    const char* argument;
    Tensor tensor;
    std::string letters;
    ts::MutableView view;

private:
    void nameAxes(py::handle axes);
    void readShape();
};

} // namespace binding
