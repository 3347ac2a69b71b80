public class Early {
    final Object late = new Late();
}
