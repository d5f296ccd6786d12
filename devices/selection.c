#include "devices/selection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_ENTRIES = 64, MOST_TILES = 1000 };

static int by_number(const void *left, const void *right)
{
    long a = *(const long *)left, b = *(const long *)right;
    return (a > b) - (a < b);
}

/* The mask only filters: the devices keep their order, however its entries are written. */
void oc_affinity_entry(const char *mask, int position, char *entry, size_t room)
{
    long named[MOST_ENTRIES];
    size_t count = 0;
    for (const char *at = mask; at && *at && count < MOST_ENTRIES; at += *at == ',') {
        char *end;
        long device = strtol(at, &end, 10);
        named[count++] = device * MOST_TILES + (*end == '.' ? strtol(end + 1, NULL, 10) + 1 : 0);
        at += strcspn(at, ",");
    }
    qsort(named, count, sizeof *named, by_number);
    snprintf(entry, room, "%d", position);
    for (size_t i = 0; i < count; i++) {
        if ((i > 0 && named[i] == named[i - 1]) || position-- != 0)
            continue;
        if (named[i] % MOST_TILES)
            snprintf(entry, room, "%ld.%ld", named[i] / MOST_TILES, named[i] % MOST_TILES - 1);
        else
            snprintf(entry, room, "%ld", named[i] / MOST_TILES);
    }
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

/* `devices` ends at a semicolon. */
static bool names(const char *devices, int position)
{
    char number[16];
    snprintf(number, sizeof number, "%d", position);
    for (const char *at = devices; *at && *at != ';'; at += *at == ',') {
        size_t length = strcspn(at, ",;");
        if (is_word(at, length, "*") || is_word(at, length, "gpu") || is_word(at, length, number))
            return true;
        at += length;
    }
    return false;
}

/* Terms are BACKEND:DEVICES. One with "!" discards, and those alone leave all the rest. */
bool oc_selector_shows(const char *selector, int position, bool *is_shown, oc_device_error *error)
{
    bool has_accepting = false, is_accepted = false, is_discarded = false;
    for (const char *term = selector; term && *term; term += *term == ';') {
        bool discards = *term == '!';
        term += discards;
        size_t length = strcspn(term, ";"), backend = strcspn(term, ":;");
        bool is_ours = backend < length &&
                       (is_word(term, backend, "level_zero") || is_word(term, backend, "*"));
        if (is_ours && memchr(term, '.', length))
            return oc_device_fail(error, OC_DEVICE_NO_DEVICE,
                                  "ONEAPI_DEVICE_SELECTOR names sub-devices; use ZE_AFFINITY_MASK");
        has_accepting |= !discards;
        *(discards ? &is_discarded : &is_accepted) |=
            is_ours && names(term + backend + 1, position);
        term += length;
    }
    *is_shown = (is_accepted || !has_accepting) && !is_discarded;
    return true;
}
