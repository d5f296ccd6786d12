/* Zeroed memory that is freed all at once: one arena holds one case, observation or rule book. */
#pragma once

#include <glib.h>

typedef struct oc_arena oc_arena;

oc_arena *oc_arena_new(void);
void oc_arena_free(oc_arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_arena, oc_arena_free)

/* Frees `other`, whose memory then lives as long as `arena`. */
void oc_arena_adopt(oc_arena *arena, oc_arena *other);

void *oc_arena_alloc(oc_arena *arena, size_t bytes) __attribute__((returns_nonnull));
void *oc_arena_copy(oc_arena *arena, const void *source, size_t bytes);
/* NULL stays NULL. */
char *oc_arena_text(oc_arena *arena, const char *text);
char *oc_arena_text_n(oc_arena *arena, const char *text, size_t length);
char *oc_arena_printf(oc_arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define oc_arena_array(arena, type, count)                                                         \
    ((type *)oc_arena_alloc((arena), sizeof(type) * (size_t)(count)))
