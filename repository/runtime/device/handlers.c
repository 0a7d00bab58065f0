/* A driver's compiler may install signal handlers and a signal stack of its own: LLVM does. */
#pragma once
#include "signals.c"
#include "device/lifetime.c"

/* A strict -std= hides these functions and their structures. */
extern int recognize_sigaction(int, const void *, void *) __asm__("sigaction");
extern int recognize_sigaltstack(const void *, void *) __asm__("sigaltstack");
extern char recognize_text_start[] __asm__("__executable_start") __attribute__((__weak__));
extern char recognize_text_end[] __asm__("etext") __attribute__((__weak__));

typedef struct {
    unsigned long handler, rest[31];
} recognize_action;
static recognize_action recognize_actions[32], recognize_signal_stack;

/* The devices are locked from here until recognize_restore_handlers. */
static void recognize_save_handlers(void)
{
    int number;
    for (number = 1; number < 32; number++) recognize_sigaction(number, 0, &recognize_actions[number]);
    recognize_sigaltstack(0, &recognize_signal_stack);
}

/* Keeps SIG_IGN and any handler in the program's own code, since another thread may have set it meanwhile. */
static void recognize_restore_handlers(void)
{
    recognize_action now;
    int number;
    for (number = 1; number < 32; number++)
        if (recognize_sigaction(number, 0, &now) == 0 && now.handler > 1
            && now.handler != recognize_actions[number].handler
            && (now.handler < (unsigned long)recognize_text_start
                || now.handler >= (unsigned long)recognize_text_end))
            recognize_sigaction(number, &recognize_actions[number], 0);
    recognize_sigaltstack(&recognize_signal_stack, 0);
}

/* The threads that a driver starts must take none of the program's signals. */
static void recognize_start_driver(int (*start)(void))
{
    recognize_any_device_opened = 1;
    recognize_save_handlers();
    recognize_block_signals(start);
    recognize_restore_handlers();
    recognize_close_devices_at_exit();
}
