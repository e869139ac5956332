#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace txs::gl {

struct DriverInfo {
    std::string renderer{};
    std::string vendor{};
    std::string version{};
    bool software = false;
    int maxTextureSize = 0;
    /// Compute shaders have subgroup arithmetic.
    bool subgroups = false;
};

using ProcAddress = void (*)();

/// Loads the GL functions for the current context. Throws Error, saying what was found and what
/// to install, unless it is OpenGL 4.5 or later.
void loadFunctions(ProcAddress (*lookUp)(const char*));

/// Of the current context.
DriverInfo driverInfo();

/// An OpenGL 4.5 core context that needs no display. It is current on the thread that made it.
class HeadlessContext {
public:
    /// `device` is a position in `listDevices`. Without it, hardware is preferred to software.
    /// Throws Error, saying what was found and what to install.
    explicit HeadlessContext(std::optional<int> device = std::nullopt);
    ~HeadlessContext();
    HeadlessContext(const HeadlessContext&) = delete;
    HeadlessContext& operator=(const HeadlessContext&) = delete;

    void makeCurrent() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

struct DeviceListing {
    DriverInfo driver{};
    /// Why the device cannot be used. Empty if it can.
    std::string problem{};
};

/// Makes a short-lived context on each EGL device. Throws Error if there is no EGL at all.
std::vector<DeviceListing> listDevices();

/// Whether the machine may have a hardware GPU. Loads no driver, so it takes microseconds.
bool hardwareMayExist();

} // namespace txs::gl
