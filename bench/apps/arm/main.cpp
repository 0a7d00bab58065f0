/* Swings a robot arm of SIZE joints, and follows its hand through products of 3 x 3 matrices.
 * No call or thread can pay here, so the best rewrite is none.
 *
 * on a CPU: 800000 7
 * small: 10 7
 */
#include <vector>
#include "application.h"
#include "matrix.h"

/* By the angle whose half has this tangent. */
static Matrix rotation(int axis, double tangent) {
    int u = (axis + 1) % 3, v = (axis + 2) % 3;
    double scale = 1.0 / (1.0 + tangent * tangent);
    Matrix result = Matrix::identity(3);
    result(u, u) = result(v, v) = (1.0 - tangent * tangent) * scale;
    result(v, u) = 2.0 * tangent * scale;
    result(u, v) = -result(v, u);
    return result;
}

static Matrix hand_of(const std::vector<double> &joints) {
    Matrix frame = Matrix::identity(3), next(3, 3), link(3, 1), turned(3, 1), hand(3, 1);
    link(0, 0) = 0.3, link(2, 0) = 0.4;
    for (int j = 0; j < (int)joints.size(); j++) {
        next.set_product(frame, rotation(j % 3, joints[j]));
        frame = next;
        turned.set_product(frame, link);
        hand.add(1.0, turned);
    }
    return hand;
}

int main(int argc, char **argv) {
    int steps, size;
    read_arguments(argc, argv, &steps, &size, 64);
    std::vector<double> joints(size, 0.1);

    double start = now(), reach = 0.0, height = 0.0;
    for (int step = 0; step < steps; step++) {
        joints[step % size] = (step % 101 - 50) / 64.0;
        Matrix hand = hand_of(joints);
        reach += hand.dot(hand);
        height += fabs(hand(2, 0));
    }
    printf("d %.14g\nd %.14g\nseconds %.6f\n", reach, height, now() - start);
    return 0;
}
