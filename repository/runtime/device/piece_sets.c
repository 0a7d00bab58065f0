/* Intersection and difference of pieces, and lists of pieces as sets of addresses. */
#pragma once
#include "device/piece.c"

typedef struct recognize_piece_node {
    struct recognize_piece_node *next;
    recognize_piece piece;
    recognize_buffer *mask; /* if writes are conditional: a byte for each element, set if it was written */
    char *data, *marks;     /* the piece and its mask in host memory, during a sync to the host */
} recognize_piece_node;

/* Sets `*part` to the part of a piece in [low, high), and returns 0 if that is empty. */
static int recognize_clip(recognize_piece piece, long low, long high, recognize_piece *part)
{
    if (piece.low < low) piece.low = low;
    if (piece.high > high) piece.high = high;
    if (piece.low < piece.high && piece.pitch[1] && !piece.pitch[0]) {
        long first = recognize_phase(&piece, 1, piece.low), last = recognize_phase(&piece, 1, piece.high - 1);
        if (first >= piece.width[1]) piece.low += piece.pitch[1] - first, first = 0;
        if (last >= piece.width[1]) piece.high -= last + 1 - piece.width[1];
        piece.origin = piece.low - first;
        if (piece.high - piece.origin <= piece.width[1]) piece = recognize_contiguous(piece.low, piece.high);
    }
    *part = piece;
    return piece.low < piece.high;
}

/* The addresses in both pieces, as at most two parts. Returns their number, or -1 if they are irregular. */
static int recognize_intersect(recognize_piece a, recognize_piece b, recognize_piece *parts)
{
    long shift;
    int count = 0;
    if (!recognize_may_overlap(&a, &b)) return 0;
    if (!b.pitch[1] || recognize_covers(&b, &a)) return recognize_clip(a, b.low, b.high, parts);
    if (!a.pitch[1] || recognize_covers(&a, &b)) return recognize_clip(b, a.low, a.high, parts);
    if (a.pitch[0] || b.pitch[0] || a.pitch[1] != b.pitch[1]) return -1;
    for (shift = recognize_phase(&a, 1, b.origin); shift > -b.width[1]; shift -= a.pitch[1]) {
        recognize_piece both = a;
        long first = shift > 0 ? shift : 0;
        both.origin += first;
        both.width[1] = (shift + b.width[1] < a.width[1] ? shift + b.width[1] : a.width[1]) - first;
        if (both.width[1] > 0) count += recognize_clip(both, b.low, b.high, parts + count);
    }
    return count;
}

/* The addresses in a but not in b, as at most four parts. Returns their number, or -1. */
static int recognize_subtract(recognize_piece a, recognize_piece b, recognize_piece *parts)
{
    int count = recognize_clip(a, a.low, b.low, parts), in_gaps;
    count += recognize_clip(a, b.high, a.high, parts + count);
    if (!recognize_clip(a, b.low, b.high, &a) || recognize_covers(&b, &a)) return count;
    if (b.pitch[0]) return -1;
    b.origin += b.width[1];
    b.width[1] = b.pitch[1] - b.width[1];
    in_gaps = recognize_intersect(a, b, parts + count);
    return in_gaps < 0 ? -1 : count + in_gaps;
}

/* Puts a piece at the head of a list. Returns 0 if there is no memory. */
static int recognize_push_piece(recognize_piece_node **list, recognize_piece piece)
{
    recognize_piece_node *node = (recognize_piece_node *)calloc(1, sizeof *node);
    if (!node) return 0;
    node->piece = piece;
    node->next = *list;
    *list = node;
    return 1;
}

/* Moves the head of one list to the head of another. */
static void recognize_move_piece(recognize_piece_node **from, recognize_piece_node **to)
{
    recognize_piece_node *node = *from;
    *from = node->next;
    node->next = *to;
    *to = node;
}

/* For a list without masks. */
static void recognize_free_pieces(recognize_piece_node *list)
{
    while (list) {
        recognize_piece_node *next = list->next;
        free(list);
        list = next;
    }
}

/* Takes a piece's addresses out of a list, and returns them as a list. A node that cannot be divided
 * exactly is taken whole if `greedy`, and else left whole. */
static recognize_piece_node *recognize_cut(recognize_piece_node **link, recognize_piece piece, int greedy)
{
    recognize_piece_node *taken = NULL;
    while (*link) {
        recognize_piece parts[6];
        recognize_piece_node *made = NULL;
        int i = 0, common = recognize_intersect((*link)->piece, piece, parts);
        int rest =
            common > 0 && !(*link)->mask ? recognize_subtract((*link)->piece, piece, parts + common) : -1;
        while (rest >= 0 && i < common + rest && recognize_push_piece(&made, parts[i])) i++;
        if (rest >= 0 && i == common + rest) {
            recognize_piece_node *whole = *link;
            *link = whole->next;
            free(whole);
            for (i = 0; i < rest; i++, link = &(*link)->next) recognize_move_piece(&made, link);
            while (made) recognize_move_piece(&made, &taken);
        } else if (common != 0 && greedy) {
            recognize_move_piece(link, &taken);
        } else {
            link = &(*link)->next;
        }
        recognize_free_pieces(made);
    }
    return taken;
}

static int recognize_list_covers(const recognize_piece_node *node, const recognize_piece *piece)
{
    while (node && (node->mask || !recognize_covers(&node->piece, piece))) node = node->next;
    return node != NULL;
}

/* Roughly the bytes of a piece that are in a list. */
static double recognize_bytes_among(const recognize_piece_node *node, recognize_piece piece)
{
    double bytes = 0, most = recognize_piece_bytes(piece);
    for (; node && bytes < most; node = node->next) {
        recognize_piece parts[2];
        int count = recognize_intersect(node->piece, piece, parts);
        if (count < 0) bytes += recognize_piece_bytes(node->piece);
        while (count > 0) bytes += recognize_piece_bytes(parts[--count]);
    }
    return bytes < most ? bytes : most;
}
