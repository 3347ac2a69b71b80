/** Code as javac and D8 lay it out, for the fuzzer to edit. Every method without parameters is run. */
public class Subject extends Small {
    Large own;

    public Subject() {
        super(Dice.roll() ? new Small(Dice.roll() ? new Large() : null) : shared);
        own = new Large();
    }

    Object merges() {
        Small small = Dice.roll() ? new Large() : new Small(this);
        Shape shape = Dice.roll() ? new Other() : own;
        Object any = Dice.roll() ? shape : Dice.roll() ? small : own.numbers;
        if (any instanceof Other) ((Other) any).bits += small.number();
        if (any instanceof int[]) ((int[]) any)[0] = shape.self().area();
        small.link(super.next);
        return any;
    }

    long arrays() {
        int[][] grid = new int[2][3];
        long[] longs = {1, 2, 3, 4};
        byte[] bytes = {5, 6, 7};
        Small[] smalls = Dice.roll() ? new Large[] {own} : new Small[] {this, next};
        Object[] objects = Dice.roll() ? smalls : grid;
        for (int i = 0; i < bytes.length; i++) longs[i] += grid[1][i] = bytes[i]++;
        objects[0] = objects[objects.length - 1];
        return own.wide = longs[2] + first(smalls).number;
    }

    Small handlers() {
        Object held = own;
        int count = 65;
        try {
            Dice.mayThrow();
            held = new Other();
            synchronized (held) {
                Dice.mayThrow();
                count = ((Shape) held).area();
            }
        } catch (IllegalStateException | ClassCastException e) {
            throw e;
        } catch (RuntimeException e) {
            own.any = e;
            return (Small) held;
        } finally {
            number = count;
        }
        return next;
    }

    double loops() {
        double sum = 0.5;
        Small current = this;
        while (Dice.roll()) {
            switch (current.number++ & 3) {
                case 0: current = own; break;
                case 1: current = new Small(current); break;
                case 2: Large.second((long) sum, own); break;
                default: sum *= current.number();
            }
        }
        return sum;
    }
}
