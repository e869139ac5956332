#include "sink.hpp"
#include "source.hpp"

extern "C" [[gnu::visibility("default")]] const void* texelscopeModule() {
    using namespace txs::io;
    // A failure is one line of ours. Nothing is learnt from the log, which any library may take.
    av_log_set_level(AV_LOG_QUIET);
    static const VideoModule module{[](VideoInput input) -> std::unique_ptr<VideoSource> {
                                        return std::make_unique<video::Source>(std::move(input));
                                    },
                                    video::createSink};
    return &module;
}
