#pragma once

#include <stdexcept>
#include <string>

namespace txs {

/// A failure that the user can act on. The message is one line: the cause, and what to do.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// An Error whose message starts with the name of the file at fault.
class FileError : public Error {
public:
    FileError(const std::string& file, const std::string& cause) : Error(file + ": " + cause) {}
};

/// The GL device cannot start, or cannot go on. The CPU might do the same work.
class DeviceError : public Error {
public:
    using Error::Error;
};

/// The request itself is wrong, whatever the inputs hold. Commands exit with status 2.
class UsageError : public Error {
public:
    using Error::Error;
};

} // namespace txs
