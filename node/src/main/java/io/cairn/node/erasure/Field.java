package io.cairn.node.erasure;

import java.util.Arrays;

/** The field of 256 elements under the polynomial 0x11d, in which adding is exclusive or. */
final class Field {
    private static final int POLYNOMIAL = 0x11d;
    private static final int ORDER = 255;
    private static final int[] POWERS = new int[ORDER];
    private static final int[] LOGARITHMS = new int[ORDER + 1];

    static {
        for (int exponent = 0, power = 1; exponent < ORDER; exponent++) {
            POWERS[exponent] = power;
            LOGARITHMS[power] = exponent;
            power = power << 1 ^ (power >> 7) * POLYNOMIAL;
        }
    }

    private Field() {}

    static int times(int a, int b) {
        return a == 0 || b == 0 ? 0 : POWERS[(LOGARITHMS[a] + LOGARITHMS[b]) % ORDER];
    }

    static int inverse(int a) {
        return POWERS[(ORDER - LOGARITHMS[a]) % ORDER];
    }

    /** Adds a multiple of one row to another. */
    static void addTimes(int[] sum, int factor, int[] row) {
        for (int column = 0; column < sum.length; column++) {
            sum[column] ^= times(factor, row[column]);
        }
    }

    /** Gauss-Jordan elimination, for a square matrix that has an inverse. */
    static int[][] inverse(int[][] matrix) {
        int size = matrix.length;
        int[][] rows = new int[size][];
        for (int row = 0; row < size; row++) {
            rows[row] = Arrays.copyOf(matrix[row], 2 * size);
            rows[row][size + row] = 1;
        }
        for (int column = 0; column < size; column++) {
            int pivot = column;
            while (rows[pivot][column] == 0) {
                pivot++;
            }
            int[] scaled = new int[2 * size];
            addTimes(scaled, inverse(rows[pivot][column]), rows[pivot]);
            rows[pivot] = rows[column];
            rows[column] = scaled;
            for (int row = 0; row < size; row++) {
                if (row != column) {
                    addTimes(rows[row], rows[row][column], scaled);
                }
            }
        }
        return Arrays.stream(rows)
                .map(row -> Arrays.copyOfRange(row, size, 2 * size))
                .toArray(int[][]::new);
    }
}
