package used;

public class Early {}
