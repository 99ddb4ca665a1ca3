package dev.outrigger.simulator.replay;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The linear program of buying fractions of items, as cheaply as possible, so that they cover some needs. It is solved
 * by the simplex method on the dual, which asks for the highest unit prices at which no item is a bargain. Zero prices
 * are a feasible start there, and the tableau has one column for each need, however many items there are. A
 * limited stock is one more column, with the opposite sign.
 */
final class CoveringProgram {
    private static final double EPSILON = 1e-10;

    /** What one item costs, and how much of each need it covers. */
    static final class Item {
        private final double price;
        private final double[] covers;
        private final Map<Integer, Double> takes;

        Item(double price, double... covers) {
            this(price, covers, Map.of());
        }

        private Item(double price, double[] covers, Map<Integer, Double> takes) {
            this.price = price;
            this.covers = covers;
            this.takes = takes;
        }

        /** The same item at no price, but taking this amount from the stock with this index. */
        Item freeFrom(int stock, double amount) {
            return new Item(0, covers, Map.of(stock, amount));
        }
    }

    /** One row for each item, and then the objective. The last column holds the constants. */
    private final double[][] tableau;

    private final int rows;
    private final int columns;
    private final int[] rowVariables;
    private final int[] columnVariables;

    private CoveringProgram(List<Item> items, double[] needs, double[] stocks) {
        int[] covered = IntStream.range(0, needs.length)
                .filter(need -> needs[need] > 0 && items.stream().anyMatch(item -> item.covers[need] > 0))
                .toArray();
        rows = items.size();
        columns = covered.length + stocks.length;
        tableau = new double[rows + 1][columns + 1];
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < covered.length; column++) {
                // Shares of the need, so that millicores and bytes have one scale.
                tableau[row][column] = items.get(row).covers[covered[column]] / needs[covered[column]];
            }
            for (int stock = 0; stock < stocks.length; stock++) {
                tableau[row][covered.length + stock] = -items.get(row).takes.getOrDefault(stock, 0.0) / stocks[stock];
            }
            tableau[row][columns] = items.get(row).price;
        }
        Arrays.fill(tableau[rows], 0, covered.length, -1);
        Arrays.fill(tableau[rows], covered.length, columns, 1);
        columnVariables = IntStream.range(0, columns).toArray();
        rowVariables = IntStream.range(columns, columns + rows).toArray();
    }

    /** Leaves out a need that no item covers. Stocks must be positive, and each free item must also be on sale. */
    static double leastCost(List<Item> items, double[] needs, double[] stocks) {
        return new CoveringProgram(items, needs, stocks).solve();
    }

    /** Ties go to the lowest variable, which is Bland's rule against cycling. */
    private double solve() {
        for (int column = entering(); column >= 0; column = entering()) {
            int row = leaving(column);
            if (row < 0) {
                // The dual is bounded, so this column's gain is a rounding error.
                break;
            }
            pivot(row, column);
        }
        return tableau[rows][columns];
    }

    private int entering() {
        int best = -1;
        for (int column = 0; column < columns; column++) {
            if (tableau[rows][column] < -EPSILON && (best < 0 || columnVariables[column] < columnVariables[best])) {
                best = column;
            }
        }
        return best;
    }

    private int leaving(int column) {
        int best = -1;
        double least = Double.POSITIVE_INFINITY;
        for (int row = 0; row < rows; row++) {
            if (tableau[row][column] > EPSILON) {
                double ratio = Math.max(0, tableau[row][columns]) / tableau[row][column];
                if (best < 0 || ratio < least || (ratio == least && rowVariables[row] < rowVariables[best])) {
                    best = row;
                    least = ratio;
                }
            }
        }
        return best;
    }

    private void pivot(int pivotRow, int pivotColumn) {
        double[] source = tableau[pivotRow];
        double pivot = source[pivotColumn];
        source[pivotColumn] = 1;
        Arrays.setAll(source, column -> source[column] / pivot);
        for (int row = 0; row <= rows; row++) {
            if (row != pivotRow) {
                double factor = tableau[row][pivotColumn];
                tableau[row][pivotColumn] = 0;
                for (int column = 0; column <= columns; column++) {
                    tableau[row][column] -= factor * source[column];
                }
            }
        }
        int entered = columnVariables[pivotColumn];
        columnVariables[pivotColumn] = rowVariables[pivotRow];
        rowVariables[pivotRow] = entered;
    }
}
