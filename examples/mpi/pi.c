/* Integrates 4 / (1 + x^2) from 0 to 1. Each MPI process takes its part of the strips. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { STRIPS = 1000000, NAME_BYTES = 128 };

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    double part = 0, pi = 0;
    for (int strip = rank; strip < STRIPS; strip += size) {
        double x = (strip + 0.5) / STRIPS;
        part += 4 / (1 + x * x) / STRIPS;
    }
    MPI_Reduce(&part, &pi, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);

    const char *agent = getenv("DUNLIN_AGENT");
    char name[NAME_BYTES] = "", names[size][NAME_BYTES];
    snprintf(name, sizeof name, "%s", agent ? agent : "no agent");
    MPI_Gather(name, NAME_BYTES, MPI_CHAR, names, NAME_BYTES, MPI_CHAR, 0, MPI_COMM_WORLD);

    if (rank == 0) {
        for (int each = 0; each < size; each++) {
            printf("rank %d ran on %s\n", each, names[each]);
        }
        printf("pi is %.9f\n", pi);
    }
    MPI_Finalize();
    return 0;
}
