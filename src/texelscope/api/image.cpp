#include "convert.hpp"

namespace texelscope {

Image::Image(const Format& format)
    : format_(format),
      bytes_(txs::api::translatingErrors([&] { return txs::api::toEngine(format).bytes(); })) {}

ImageView Image::view() const {
    return {format_, bytes_.data(), 0};
}

MutableImageView Image::view() {
    return {format_, bytes_.data(), 0};
}

} // namespace texelscope
