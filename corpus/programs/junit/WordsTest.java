package app;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.apache.commons.text.RandomStringGenerator;
import org.apache.commons.text.WordUtils;
import org.junit.jupiter.api.Test;

class WordsTest {
    @Test
    void wraps() {
        assertEquals(2, WordUtils.wrap("hello world", 6).lines().count());
        assertEquals("a", new RandomStringGenerator.Builder().withinRange('a', 'a').get().generate(1));
    }
}
