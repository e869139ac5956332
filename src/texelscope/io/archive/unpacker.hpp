#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "core/error.hpp"

// What the archive module offers.

namespace txs::io {

struct ArchiveBytes {
    std::uint64_t size = 0;
    /// Exactly `count` bytes. What it throws comes out of the Unpacker.
    std::function<void(std::uint64_t offset, std::size_t count, void* into)> read{};
};

struct MemberHeader {
    /// Valid until the next header.
    std::string_view name{};
    bool link = false;
    /// As the archive claims. A zip with no directory may not say.
    std::optional<std::uint64_t> size{};
    /// Where its bytes lie in the archive, if they lie there as they are.
    std::optional<std::uint64_t> offset{};
    /// Why it cannot be trusted, not even its name, or empty.
    std::string_view damage{};
    /// Which of the tars that `cat` has joined it is in.
    std::size_t part = 0;
};

/// Whether an archive has two members of one name, as far as can be told at once.
enum class Repeats : std::uint8_t { None, Perhaps, OnlyUnpackingTells };

/// A member that cannot be read, in an archive that goes on.
class BadMember : public Error {
public:
    using Error::Error;
};

/// Goes once through a tar or zip. Any Error but a BadMember is the end of it.
class Unpacker {
public:
    virtual ~Unpacker() = default;
    /// The next file or link. Nothing after the last, if the archive is whole.
    virtual std::optional<MemberHeader> next() = 0;
    /// Of that member. Zero at its end, once its checksum has been checked.
    virtual std::size_t read(void* into, std::size_t most) = 0;
    /// After the first `next`.
    virtual Repeats repeats() = 0;
};

struct ArchiveModule {
    std::unique_ptr<Unpacker> (*open)(ArchiveBytes bytes);
};

} // namespace txs::io
