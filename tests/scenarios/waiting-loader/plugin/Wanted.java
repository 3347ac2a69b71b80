public class Wanted {}
