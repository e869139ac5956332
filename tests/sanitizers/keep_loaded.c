/* Preloaded, so that no driver is unloaded: a report could not name it, and so not pass it over. */
int dlclose(void* library) {
    (void)library;
    return 0;
}
