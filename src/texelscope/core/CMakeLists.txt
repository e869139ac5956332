texelscope_use(fmt)
texelscope_module(core PUBLIC fmt::fmt Threads::Threads)
