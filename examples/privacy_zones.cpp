// Blacks out fixed zones on each frame of a GLFW render loop. The frames never leave the GPU, as
// the stages printed at the end show. An argument limits the number of frames.

#include <cstdio>
#include <cstdlib>
#include <map>
#include <stdexcept>

#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>
#include <texelscope/texelscope.hpp>

// Stands in for the application's own GL loader.
#define GL(name) reinterpret_cast<decltype(&(name))>(glfwGetProcAddress(#name))

namespace ts = texelscope;

constexpr int width = 960;
constexpr int height = 540;

void renderLoop(GLFWwindow* window, long frames) {
    GLuint scene = 0;
    GLuint framebuffer = 0;
    GL(glCreateTextures)(GL_TEXTURE_2D, 1, &scene);
    GL(glTextureStorage2D)(scene, 1, GL_RGBA8, width, height);
    GL(glCreateFramebuffers)(1, &framebuffer);
    GL(glNamedFramebufferTexture)(framebuffer, GL_COLOR_ATTACHMENT0, scene, 0);

    ts::Gpu gpu = ts::Gpu::inCurrentContext(glfwGetProcAddress, {/*timings=*/true});
    const ts::Texture frame{scene, ts::Channels::Rgba, ts::RowOrder::BottomFirst};
    const ts::Mask zones =
        gpu.rasterize({ts::Region::polygon({{60, 40}, {359, 40}, {359, 239}, {60, 239}}),
                       ts::Region::polygon({{600, 500}, {760, 220}, {920, 480}})},
                      width, height);

    std::map<std::string, int> stages;
    for (long count = 0; count != frames && glfwWindowShouldClose(window) == GLFW_FALSE; ++count) {
        const GLfloat sky[] = {0.3F, 0.4F + 0.002F * static_cast<float>(count % 200), 0.8F, 1};
        GL(glClearNamedFramebufferfv)(framebuffer, GL_COLOR, 0, sky);

        gpu.fill(frame, zones, {0});

        GL(glBlitNamedFramebuffer)
        (framebuffer, 0, 0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        glfwSwapBuffers(window);
        glfwPollEvents();
        for (const ts::StageTiming& stage : gpu.takeTimings()) {
            ++stages[stage.name];
        }
    }

    const ts::ChannelStatistics blue = gpu.measure(frame, zones).get().front().at(2);
    std::printf("Zone 1 has %.0f pixels, and its brightest blue is %.0f.\n",
                static_cast<double>(blue.count), blue.max);
    for (const auto& [name, runs] : stages) {
        std::printf("%6d x %s\n", runs, name.c_str());
    }
}

int main(int argc, char** argv) try {
    glfwInit();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_RESIZABLE, GLFW_FALSE);
    GLFWwindow* window = glfwCreateWindow(width, height, "Privacy zones", nullptr, nullptr);
    if (window == nullptr) {
        throw std::runtime_error("cannot open an OpenGL 4.5 window");
    }
    glfwMakeContextCurrent(window);
    glfwSwapInterval(1);
    renderLoop(window, argc > 1 ? std::strtol(argv[1], nullptr, 10) : -1);
    glfwTerminate();
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
