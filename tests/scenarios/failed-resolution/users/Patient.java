public class Patient {
    final Object late = new Late();
}
