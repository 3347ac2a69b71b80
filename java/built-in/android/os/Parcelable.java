package android.os;

/** Lets an app's data classes link. There is no {@code Parcel}, so the methods that take one are not provided. */
public interface Parcelable {
    int describeContents();

    interface Creator<T> {
        T[] newArray(int size);
    }
}
