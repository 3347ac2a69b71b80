//! Text about the classes of [`faulty_dex`](super::faulty_dex).

fn each(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|&text| text.into()).collect()
}

pub fn mappings() -> Vec<Vec<u8>> {
    each(&[r#"# compiler: R8
shop.Cart -> a.a:
# {"id":"sourceFile","fileName":"Cart.kt"}
    int[] prices -> a
    1:3:void shop.Tax.add(long,shop.Item[]):40:42 -> a
    1:3:void total(int):7 -> a
    void clear() -> b
shop.Item -> a.b:
    1:1:void <init>():3:3 -> <init>
"#])
}

pub fn crash_logs() -> Vec<Vec<u8>> {
    each(&[
        "E/AndroidRuntime( 12): FATAL EXCEPTION: main\n\
         E/AndroidRuntime( 12): java.lang.NoClassDefFoundError: Failed resolution of: La/b;\n\
         E/AndroidRuntime( 12): \tat a.a.a(a.java:2)\n\
         Caused by: java.lang.ClassNotFoundException: Didn't find class \"a.b\" on path: DexPathList[]\n",
        "Exception in thread \"main\" java.lang.ExceptionInInitializerError\n\tat app//a.a.b(a.java:5)\n\
         Caused by: java.lang.NoSuchMethodError: 'void a.a.c(int)'\n\tat java.base/java.lang.Thread.run(Thread.java)\n",
        "java.lang.ClassCastException: class a.a cannot be cast to class a.a (a.a is in unnamed module)",
    ])
}

pub fn settings() -> Vec<Vec<u8>> {
    each(&[
        "-cp \"a b:\\\r\n  c\\t\" # comment\r\n'Main'\n",
        "version = 1\n[[loader]]\nname = 'a'\npath = ['a.jar']\n\
         [[loader]]\nname = 'b'\npath = []\nparent = 'a'\nchild-first = true\nshared = ['api.*']\n",
        r#"{"baseline": 1, "findings":
            [{"severity": "error", "error": "java.lang.NoClassDefFoundError", "symbol": "La/b;", "classes": ["a.a"]}]}"#,
        "# known\na.b from a.a.a\njava.util.*\nLjava/time/Instant;->now\n",
    ])
}

pub fn names() -> Vec<Vec<u8>> {
    each(&["[[La/a;", "(I[JLa/b;)V", "La/a;->a(I)V", "La/a;->f:I", "a.a$\u{e9}\u{1f600}\0", "21..34"])
}
