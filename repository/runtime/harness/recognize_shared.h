/* Memory that outlives the program, however that ends. */
#ifndef RECOGNIZE_SHARED_H
#define RECOGNIZE_SHARED_H

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* `size` bytes, zero at first, which the tool reads after the run. All threads and processes that
 * give one name get the same bytes, so they must give one size and update them atomically. */
static inline void *recognize_shared(const char *name, size_t size)
{
    char path[sizeof RECOGNIZE_DATA + 256];
    void *memory = MAP_FAILED;
    int file;

    snprintf(path, sizeof path, "%s/%s", RECOGNIZE_DATA, name);
    file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file >= 0 && ftruncate(file, (off_t)size) == 0)
        memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED) {
        perror(path);
        abort();
    }
    close(file);
    return memory;
}

#endif
