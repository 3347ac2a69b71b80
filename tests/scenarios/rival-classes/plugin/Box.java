public class Box {
    long serial = -1;
    long[] contents = new long[3];
}
