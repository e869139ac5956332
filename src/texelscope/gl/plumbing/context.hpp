#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "gl/plumbing/objects.hpp"

namespace txs::gl {

struct DriverInfo {
    std::string renderer{};
    std::string vendor{};
    std::string version{};
    bool software = false;
    int maxTextureSize = 0;
    /// Compute shaders have subgroup arithmetic.
    bool subgroups = false;
    /// GL 4.5 allows none.
    int vertexStorageBuffers = 0;
};

using ProcAddress = void (*)();

/// Loads the GL functions for the current context. Throws Error, saying what was found and what
/// to install, unless it is OpenGL 4.5 or later.
void loadFunctions(ProcAddress (*lookUp)(const char*));

/// Of the current context.
DriverInfo driverInfo();

/// Throws DeviceError unless a vertex shader may read a storage buffer, as that of masks does.
void requireVertexStorage(const DriverInfo& driver);

/// An OpenGL 4.5 core context that needs no display. It is current on the thread that made it.
class HeadlessContext {
public:
    /// `device` is under `countDevices`. Without it, hardware is preferred to software.
    /// Throws Error, saying what was found and what to install.
    explicit HeadlessContext(std::optional<int> device = std::nullopt);
    ~HeadlessContext();
    HeadlessContext(const HeadlessContext&) = delete;
    HeadlessContext& operator=(const HeadlessContext&) = delete;

    /// Throws Error if there is none.
    static int countDevices();

    void makeCurrent() const;
    /// Runs `work` in this context, and then goes back to the EGL context that was current.
    /// False if this one cannot be made current.
    bool visit(const std::function<void()>& work) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Marks the current context, and those that share its objects.
class ContextMark {
public:
    ContextMark();
    [[nodiscard]] bool isCurrent() const;

private:
    Buffer buffer_;
    std::string label_;
};

/// Keeps the shared library that holds this function loaded until the process ends.
void keepLoaded(void* function);

/// Whether the machine may have a hardware GPU. Loads no driver, so it takes microseconds.
bool hardwareMayExist();

} // namespace txs::gl
