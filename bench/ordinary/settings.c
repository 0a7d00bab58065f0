#include "app.h"

void app_fail(const char *what, const char *detail)
{
    if (detail && *detail)
        fprintf(stderr, "error: %s: %s\n", what, detail);
    else
        fprintf(stderr, "error: %s\n", what);
    exit(EXIT_FAILURE);
}

void *app_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        app_fail("out of memory", NULL);
    return memory;
}

static char *app_copy(const char *text)
{
    size_t length = strlen(text);
    char *copy = app_allocate(length + 1, 1);
    memcpy(copy, text, length);
    return copy;
}

static unsigned app_hash(const char *key)
{
    unsigned hash = 5381;
    while (*key)
        hash = hash * 33 + (unsigned char)*key++;
    return hash % APP_BUCKETS;
}

static char *app_trim(char *text)
{
    char *start = text + strspn(text, " \t");
    size_t length = strlen(start);
    while (length > 0 && isspace((unsigned char)start[length - 1]))
        start[--length] = '\0';
    return start;
}

static app_option *app_find(app_settings *settings, const char *key)
{
    app_option *option;
    for (option = settings->buckets[app_hash(key)]; option; option = option->next)
        if (strcmp(option->key, key) == 0)
            return option;
    return NULL;
}

static void app_set(app_settings *settings, const char *key, const char *value)
{
    app_option *option = app_find(settings, key);
    if (option) {
        fprintf(stderr, "warning: %s is set twice\n", key);
        free(option->value);
    } else {
        unsigned bucket = app_hash(key);
        option = app_allocate(1, sizeof *option);
        option->key = app_copy(key);
        option->next = settings->buckets[bucket];
        settings->buckets[bucket] = option;
        settings->count++;
    }
    option->value = app_copy(value);
}

int app_read_settings(app_settings *settings, const char *path)
{
    char line[APP_LINE], key[2 * APP_LINE], section[APP_LINE] = "";
    int number = 0, mistakes = 0;
    FILE *file = fopen(path, "r");
    if (!file)
        return -1;
    memset(settings, 0, sizeof *settings);
    while (fgets(line, sizeof line, file)) {
        char *text = app_trim(line), *equals = strchr(text, '=');
        number++;
        if (*text == '\0' || *text == '#')
            continue;
        if (*text == '[') {
            sscanf(text, "[%255[^]]", section);
        } else if (equals) {
            *equals = '\0';
            snprintf(key, sizeof key, "%s.%s", section, app_trim(text));
            app_set(settings, key, app_trim(equals + 1));
        } else {
            fprintf(stderr, "%s:%d: expected key = value\n", path, number);
            mistakes++;
        }
    }
    fclose(file);
    return mistakes;
}

const char *app_text(app_settings *settings, const char *key, const char *fallback)
{
    app_option *option = app_find(settings, key);
    if (!option && !fallback)
        app_fail("a setting is missing", key);
    if (!option)
        return fallback;
    option->used = 1;
    return option->value;
}

double app_number(app_settings *settings, const char *key, double fallback)
{
    const char *text = app_text(settings, key, "");
    char *end;
    double value = strtod(text, &end);
    if (end == text)
        return fallback;
    switch (*end) {
    case 'k':
        return value * 1e3;
    case 'M':
        return value * 1e6;
    case '%':
        return value / 100;
    case '\0':
        return value;
    default:
        app_fail("not a number", text);
        return fallback;
    }
}

void app_free_settings(app_settings *settings)
{
    int i;
    for (i = 0; i < APP_BUCKETS; i++) {
        app_option *option = settings->buckets[i];
        while (option) {
            app_option *next = option->next;
            if (!option->used)
                fprintf(stderr, "warning: %s is never used\n", option->key);
            free(option->key);
            free(option->value);
            free(option);
            option = next;
        }
    }
    settings->count = 0;
}
