class Sample {
    int count;
    long[] totals;

    static int polynomial(int x, int y) {
        int z = x * 3 + y;
        return z - 1;
    }

    static int sum(int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) {
            sum += i;
        }
        return sum;
    }

    static int pick(boolean first, int a, int b) {
        return first ? a : b;
    }

    void bump() {
        count++;
    }

    static String cast(Object value) {
        String text = (String) value;
        return text;
    }

    static Object reuse(Object first, int number) {
        Object kept = new Object();
        first.notify();
        return number > 0 ? kept : null;
    }

    synchronized long mixed(int which, double scale, Object lock) {
        long result = totals[which] += (long) (scale * count++);
        try {
            switch (which) {
                case 1: case 2: case 3: return result << which;
                case 1000: result = new int[] {1, 2, 3, 4, 5}[which] / count; break;
                default: synchronized (lock) { result -= new String[which][2].length; }
            }
        } catch (IllegalStateException | ArithmeticException e) {
            result = e.hashCode();
        } finally {
            count = lock instanceof String ? 1 : -count;
        }
        return result;
    }
}
