#pragma once
#include "sparse_entries.h"
#include <stdlib.h>
#include <string.h>

RECOGNIZE_API recognize_row_list recognize_open_entries(long rows, recognize_range output)
{
    recognize_row_list list;
    list.recognize_starts = (long *)calloc((size_t)rows + 1, sizeof(long));
    list.recognize_index = NULL;
    list.recognize_value = NULL;
    list.recognize_count = list.recognize_starts ? 0 : -1;
    list.recognize_room = 0;
    list.recognize_output = output;
    return list;
}

static int recognize_grow_entries(recognize_row_list *list, unsigned long size)
{
    const size_t room = 2 * (size_t)list->recognize_room + 1024;
    void *index = realloc(list->recognize_index, room * sizeof(long)), *value;
    if (!index) return 0;
    list->recognize_index = (long *)index;
    value = realloc(list->recognize_value, room * size);
    if (!value) return 0;
    list->recognize_value = value;
    list->recognize_room = (long)room;
    return 1;
}

/* `source` is where the index was read. */
RECOGNIZE_API void recognize_add_entry(
    recognize_row_list *list, long index, recognize_range source, const void *value, unsigned long size)
{
    const long at = list->recognize_count;
    list->recognize_count = -1;
    if (at < 0 || (at == list->recognize_room && !recognize_grow_entries(list, size))) return;
    if (!recognize_apart2(
            list->recognize_output, source, recognize_span((unsigned long)value, size, 1, 0, 1, 0)))
        return;
    list->recognize_index[at] = index;
    memcpy((char *)list->recognize_value + (size_t)at * size, value, size);
    list->recognize_count = at + 1;
}

RECOGNIZE_API void recognize_end_row(recognize_row_list *list, long row)
{
    if (list->recognize_count >= 0) list->recognize_starts[row + 1] = list->recognize_count;
}

RECOGNIZE_API void recognize_close_entries(recognize_row_list *list)
{
    free(list->recognize_starts);
    free(list->recognize_index);
    free(list->recognize_value);
}
