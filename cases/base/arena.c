#include "cases/base/arena.h"

#include <stdalign.h>
#include <stddef.h>
#include <string.h>

#ifdef OC_FUZZING
/* A block of its exact size for each allocation, so that ASan sees an overrun. */
enum { GRAIN = 1, FIRST_BLOCK_BYTES = 1, LARGEST_SHARED_BLOCK_BYTES = 1 };
#else
enum {
    GRAIN = alignof(max_align_t),
    FIRST_BLOCK_BYTES = 960,
    LARGEST_SHARED_BLOCK_BYTES = 64 << 10
};
#endif

typedef struct block {
    struct block *previous;
    max_align_t bytes[];
} block;

struct oc_arena {
    block *last;
    size_t used, capacity;
};

oc_arena *oc_arena_new(void)
{
    return g_new0(oc_arena, 1);
}

void oc_arena_free(oc_arena *arena)
{
    if (!arena)
        return;
    while (arena->last) {
        block *previous = arena->last->previous;
        g_free(arena->last);
        arena->last = previous;
    }
    g_free(arena);
}

void oc_arena_adopt(oc_arena *arena, oc_arena *other)
{
    block **oldest = &other->last;
    while (*oldest)
        oldest = &(*oldest)->previous;
    *oldest = arena->last;
    if (other->capacity > 0)
        *arena = *other;
    g_free(other);
}

void *oc_arena_alloc(oc_arena *arena, size_t bytes)
{
    bytes = (bytes + GRAIN - 1) / GRAIN * GRAIN;
    if (!arena->last || bytes > arena->capacity - arena->used) {
        size_t grown = CLAMP(arena->capacity * 2, FIRST_BLOCK_BYTES, LARGEST_SHARED_BLOCK_BYTES);
        arena->capacity = MAX(grown, bytes);
        block *fresh = g_malloc(sizeof(block) + arena->capacity);
        fresh->previous = arena->last;
        arena->last = fresh;
        arena->used = 0;
    }
    char *start = (char *)arena->last->bytes + arena->used;
    arena->used += bytes;
    return memset(start, 0, bytes);
}

void *oc_arena_copy(oc_arena *arena, const void *source, size_t bytes)
{
    void *copy = oc_arena_alloc(arena, bytes);
    return bytes ? memcpy(copy, source, bytes) : copy;
}

char *oc_arena_text(oc_arena *arena, const char *text)
{
    return text ? oc_arena_text_n(arena, text, strlen(text)) : NULL;
}

char *oc_arena_text_n(oc_arena *arena, const char *text, size_t length)
{
    return memcpy(oc_arena_alloc(arena, length + 1), text, length);
}

char *oc_arena_printf(oc_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return oc_arena_text(arena, text);
}
