#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace txs {

/// A failure that the user can act on. The message is one line: the cause, and what to do.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// An Error whose message starts with the name of the file at fault.
class FileError : public Error {
public:
    FileError(const std::string& file, const std::string& cause)
        : Error(file + ": " + cause), fileLength_(file.size()) {}

    [[nodiscard]] std::string_view file() const { return {what(), fileLength_}; }

private:
    std::size_t fileLength_;
};

/// A user's shader is at fault, and so would fail on every input.
class ShaderError : public FileError {
public:
    /// `line` is 0 if it is not known.
    ShaderError(const std::string& file, std::size_t line, const std::string& cause)
        : FileError(line > 0 ? file + ":" + std::to_string(line) : file, cause) {}
};

/// A GPU cannot start, or cannot do this work. The CPU might.
class DeviceError : public Error {
public:
    using Error::Error;
};

/// A GPU's memory is full. It can still do smaller work.
class OutOfMemory : public DeviceError {
public:
    using DeviceError::DeviceError;
};

/// A GPU was reset or has gone. It can do no more work.
class DeviceLost : public DeviceError {
public:
    using DeviceError::DeviceError;
};

class Cancelled : public Error {
public:
    Cancelled() : Error("cancelled") {}
};

/// The request itself is wrong, whatever the inputs hold. Commands exit with status 2.
class UsageError : public Error {
public:
    using Error::Error;
};

} // namespace txs
