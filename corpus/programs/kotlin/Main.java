package app;

import com.fasterxml.jackson.module.kotlin.ExtensionsKt;
import kotlin.Pair;
import kotlinx.coroutines.BuildersKt;
import kotlinx.coroutines.Dispatchers;

public class Main {
    public static void main(String[] args) throws Exception {
        String word = BuildersKt.runBlocking(Dispatchers.getDefault(), (scope, continuation) -> "hello");
        System.out.println(ExtensionsKt.jacksonObjectMapper().writeValueAsString(new Pair<>(word, 1)));
    }
}
