public class Box {
    long[] contents = new long[2];
}
